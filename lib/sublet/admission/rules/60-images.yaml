# Which images a tier lets run.

- name: registry
  judges: [pods]
  why: The tier's `images.registries` says where images may come from.
  holds: |
    size(variables.registries) == 0
    || variables.tenantImages.all(image, variables.registries.exists(registry, image.startsWith(registry)))
  message: "write each image with its full name, starting with one of:"
  detail: variables.registries.join(', ')
  cases:
  - about: another registry
    tenant: audited
    denied: {container: {image: "example.invalid/app@sha256:aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa"}}
  - about: a look-alike path
    tenant: audited
    denied: {container: {image: "registry.example.com/ml-evil/app:1"}}
    admitted: {like: core-dns}
  - about: another registry in a debug container
    tenant: audited
    via: ephemeralcontainers
    denied: {debug: {image: busybox}}
    admitted: {debug: {}}

- name: digest
  judges: [pods]
  why: The tier's `images.require_digest` asks for images that cannot change under their name.
  holds: |
    !('require-digest' in variables.flags) || variables.tenantImages.all(image, image.matches('@sha256:[0-9a-f]{64}$'))
  message: pin each image, as in registry.example.com/app@sha256:<digest>.
  cases:
  - {about: a tag, tenant: audited, denied: {container: {image: "registry.example.com/ml/app:1"}}}
  - {about: a tag later, tenant: audited, via: update, denied: {container: {image: "registry.example.com/ml/app:1"}}}
