repos:
  - repo: local
    hooks:
      - id: sublet
        name: sublet compile --check
        entry: sublet compile --check --root .
        language: system
        files: ^(inventory|components|compiled)/
        pass_filenames: false
