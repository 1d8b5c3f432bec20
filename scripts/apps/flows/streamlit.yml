# Computes a quote, and fills in a booking.
meta:
  viewport: 1280x800
steps:
  - goto: "{{ base_url }}/"
  - select: { into: "role=combobox[name=/Region/]", value: East }
  - type: { into: 'role=textbox[name="Customer"]', text: Ada }
  - click: role=button[name="Compute"]
  - expect: { selector: "text=Ada owes 74 in East" }
  - click: role=link[name="Booking"]
  - type: { into: 'role=textbox[name="Vessel"]', text: Aurora }
  - scroll: { to: 'role=button[name="Book"]' }
  - click: role=button[name="Book"]
  - expect: { selector: "text=Booked Berth 1 for Aurora" }
