# Ways round the network policies.

- name: external-ips
  judges: [services]
  why: Every node sends the traffic for these addresses to the Service, whoever it was meant for.
  holds: size(variables.new.spec.?externalIPs.orValue([])) == 0
  message: remove spec.externalIPs, which would capture other pods' traffic to those addresses.
  cases:
  - {about: an external IP, like: service, denied: {spec: {externalIPs: [192.0.2.1]}}}
  - {about: an external IP later, like: service, via: update, denied: {spec: {externalIPs: [192.0.2.1]}}}
