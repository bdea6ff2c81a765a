-- An edit on this page keeps comments and layout.
return {
  ["MinersLantern"] = {
    enabled = true,
    configuration_options = {
      radius = 8, -- the caves are dark
      colour = "warm",
      day = 3,
    },
  },
}
