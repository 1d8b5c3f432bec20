# Cancels a new study, searches for another, and reads one of its trials.
meta:
  viewport: 1280x800
steps:
  - goto: "{{ base_url }}/dashboard"
  - click: role=button[name="Create"]
  - type: { into: 'role=textbox[name="Study name"]', text: cargo }
  - click: role=button[name="Cancel"]
  - type: { into: 'role=textbox[name="Search study"]', text: fuel }
  - click: role=link[name=/fuel-use/]
  - scroll: { to: "role=heading[name=/^Best Trial/]" }
  - click: role=link[name=/^Trials \(List\)/]
  - click: role=button[name=/^Trial 3 /]
  - expect: { selector: "role=heading[name=/^Trial 3 .trial_id/]" }
