apiVersion: v2
name: sublet-root
version: 1.0.0
