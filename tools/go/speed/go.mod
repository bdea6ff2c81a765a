module dstlua/speed

go 1.23

require (
	dstlua v0.0.0
	github.com/yuin/gopher-lua v1.1.2
)

require github.com/goccy/go-json v0.12.0 // indirect

replace dstlua => ../
