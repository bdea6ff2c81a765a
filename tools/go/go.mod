module dstlua

go 1.22
