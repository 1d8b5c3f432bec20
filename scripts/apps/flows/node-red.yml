# Searches the palette, reads a node's form, and opens the export dialog. It deploys nothing.
meta:
  viewport: 1280x800
steps:
  - goto: "{{ base_url }}/"
  - scroll: { to: "#red-ui-palette >> text=watch" }
  - type: { into: 'role=textbox[name="filter nodes"]', text: http }
  - dblclick: .red-ui-flow-node-group:has-text("Read gauge") >> rect.red-ui-flow-node
  - click: role=button[name="Cancel"]
  - click: "#red-ui-header-button-sidemenu"
  - click: role=link[name=/^Export/]
  - click: role=link[name="current flow"]
  - expect: { selector: role=dialog, text: Export nodes }
  - click: role=dialog >> role=button[name="Cancel"]
