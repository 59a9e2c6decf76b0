"""The built-in components. `sublet.component` describes what one is."""
