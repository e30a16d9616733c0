module wo/bench

go 1.26.0

require wo v0.0.0

replace wo => ../
