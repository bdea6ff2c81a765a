return {
  override_enabled = true,
  overrides = { day = "longnight" },
}
