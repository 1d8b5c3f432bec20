# Searches, opens three pages, and reads one page's details.
meta:
  viewport: 1280x800
steps:
  - goto: "{{ base_url }}/"
  - click: role=article >> role=link[name="Checklist"]
  - type: { into: role=searchbox, text: Tugs }
  - press: ArrowDown
  - press: Enter
  - click: role=article >> nth=0 >> role=button[name="more"]
  - click: role=button[name="info"]
  - click: role=tab[name="Recent"]
  - scroll: { to: "role=article >> nth=-1" }
  - expect: { selector: "role=row[name=/^Tugs/]", text: "68" }
