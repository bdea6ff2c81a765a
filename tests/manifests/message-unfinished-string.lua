-- A message shows an unfinished string with its escapes worked out.
name = "a\65\t\
b
