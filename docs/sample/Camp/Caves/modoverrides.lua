return {
  lantern = { enabled = true }, -- for the long nights
}
