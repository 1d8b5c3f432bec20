# Opens a table and a script, searches the script, and reads a dialog from the menu.
meta:
  viewport: 1280x800
steps:
  - goto: "{{ base_url }}/lab?reset"
  - dblclick: "role=listitem[name=/^Name: ships.csv/]"
  - dblclick: "role=listitem[name=/^Name: tariff.py/]"
  - press: ControlOrMeta+f
  - type: { into: 'role=textbox[name="Find"]', text: RATE }
  - click: role=menuitem[name="Help"]
  - click: role=menuitem[name=/^Show Keyboard Shortcuts/]
  - scroll: { to: "role=dialog >> role=row >> nth=-1" }
  - click: role=dialog >> role=button[name="Close"]
  - expect: { selector: role=main, text: RATE = 3 }
