-- All zeros of a function have the sign of the first that becomes a constant.
local function text(n) return n .. "" end
local function positive_first() return { text(0), text(-0), text(0 * -5), text(1 / -0) } end
local function negative_first() return { text(-0), text(0), text(({ 0 })[1]), text(1 / 0) } end
local function table_first() return { text(({ 0 })[1]), text(-0) } end
local function table_first_again() return { text(({ 0 })[1]), text(-0) } end
local function right_operand_first(n) return { text(0 * (n * -0)), text(0) } end
local function folded_away() return { 0 + 1, text(-0) } end
local function only_tested(n) if n and 0 then return { not (n and 0), (n or 0) and 1, text(-0) } end end
local function before_or(n) if n and 0 or n then return { text(-0) } end end
local function folded_logic() return { text(-(1 and 0)), text(0) } end
results = {
  positive_first(), negative_first(), table_first(), table_first_again(), right_operand_first(1),
  folded_away(), only_tested(1), before_or(1), folded_logic(), { text(-0) },
}
