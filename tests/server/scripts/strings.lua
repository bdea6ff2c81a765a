-- A made-up game, which has only what `world options` asks of the real one.
STRINGS = {
  UI = {
    CUSTOMIZATIONSCREEN = { COMETS = "Comets", MOSS = "Moss" },
    SANDBOXMENU = { FEW = "A few", MANY = "A great many", SKY = "Sky", MEADOW = "Quiet meadow" },
  },
}
