parameters:
  components: [inventory_notes]
  notes: {greeting: hello}
