# Signs in, searches the pages, and opens the image chooser in an editor.
meta:
  viewport: 1280x800
steps:
  - goto: "{{ base_url }}/admin/login/?next=/admin/pages/3/"
  - type: { into: "role=textbox[name=/^Username/]", text: "{{ user }}" }
  - type: { into: "role=textbox[name=/^Password/]", text: "{{ password }}" }
  - click: role=button[name="Sign in"]
  - type: { into: "role=textbox[name=/^Search term/]", text: Ferry }
  - click: role=link[name="Ferry times"]
  - scroll: { to: "role=textbox[name=/^Author/]" }
  - click: role=button[name="Choose an image"]
  - type: { into: "role=dialog >> role=textbox[name=/^Search term/]", text: Crane }
  - expect: { selector: role=dialog, text: There is 1 match }
