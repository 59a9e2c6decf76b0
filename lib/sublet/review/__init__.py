"""What people review: capacity, the plan of a change, and the report. Each is data, with separate printers."""
