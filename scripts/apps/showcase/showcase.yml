# The README's reel: labelling an issue in Gitea.
meta:
  name: Label an issue in Gitea
steps:
  - include: sign-in.yml
    hidden: true
  - click: role=link[name=/^Issues \d/]
    label: Open the issues
  - click: role=link[name="Tide table is an hour off"]
  - click: role=combobox >> text="Labels"
  - click: .issue-sidebar-combo .menu >> text="bug"
  - type: { into: 'role=textbox[name="Leave a comment"]', text: Confirmed on the north gauge. }
