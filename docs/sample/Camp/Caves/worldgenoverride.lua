return {
  override_enabled = true,
  preset = "DST_CAVE",
}
