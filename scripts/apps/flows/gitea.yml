# Signs in, filters the issues, and reads one.
meta:
  viewport: 1280x800
steps:
  - goto: "{{ base_url }}/user/login?redirect_to=/admin1/harbor"
  - type: { into: "role=textbox[name=/^Username/]", text: "{{ user }}" }
  - type: { into: "role=textbox[name=/^Password/]", text: "{{ password }}" }
  - click: role=button[name="Sign In"]
  - click: role=link[name=/^Issues \d/]
  - type: { into: "role=searchbox", text: "tide\n" }
  - click: role=link[name="Tide table is an hour off"]
  - click: role=combobox >> text="Labels"
  - scroll: { by: 400 }
  - expect: { selector: role=main, text: The gauge is TG-4471 }
