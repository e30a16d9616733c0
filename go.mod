module wo

go 1.26
