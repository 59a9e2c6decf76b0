mig:
  strategy: mixed
devicePlugin:
  config:
    name: sublet-device-plugin
    default: whole
migManager:
  config:
    name: sublet-mig-layouts
    default: all-disabled
