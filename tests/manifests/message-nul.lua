-- A NUL ends the quotation in a message.
local "a\0b"
