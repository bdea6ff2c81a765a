return {
  override_enabled = true,
  preset = "SURVIVAL_TOGETHER",
  overrides = {
    day = "longday",
    world_size = "medium",
  },
}
