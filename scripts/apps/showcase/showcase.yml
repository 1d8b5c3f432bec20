# The README's reel: labelling an issue in Gitea.
meta:
  name: Label an issue in Gitea
steps:
  - include: sign-in.yml
    hidden: true
  - click: role=link[name="Tide table is an hour off"]
  - click: role=combobox >> text="Labels"
  - click: .issue-sidebar-combo .menu >> text="bug"
  - click: h1 >> text=Tide table
    label: The issue has its label
    zoom: false
