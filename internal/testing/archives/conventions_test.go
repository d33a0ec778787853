package archives

import "testing"

func TestBoundsNeverWin(t *testing.T) {
	lat := floats("lat", "y x", 1, 2).shaped(1, 2).with("bounds", "corners")
	corners := floats("corners", "y x vertex", make([]float64, 8)...).shaped(1, 2, 4)
	tos := floats("tos", "time y x", 5, 6).shaped(1, 1, 2).with("coordinates", "lat")
	s := folder{}.add("a", lat, corners, tos).open(t, "a")
	s.gives("FROM s", "0 | 0 | 0 | 1 | 5", "0 | 0 | 1 | 2 | 6")
	s.gives("SELECT count(*) FROM s WHERE lat > 1", "1")
	s.gives("SELECT count(corners) FROM s", "8")
	folder{}.add("a", axis("x", 1, 2), floats("x_bnds", "x nv", 0, 1, 1, 2).shaped(2, 2)).open(t, "a").gives("FROM s", "1", "2")
}

func TestScalarBesideADimension(t *testing.T) {
	s := folder{}.add("a", axis("x", 1, 2), floats("v", "x", 3, 4), floats("lat", "", 40)).open(t, "a")
	s.gives("SELECT x, lat FROM s", "1 | 40", "2 | 40")
	s.gives("SELECT lat FROM s", "40")
}

func TestRaggedArrays(t *testing.T) {
	s := folder{}.add("a",
		floats("lat", "station", 50, 60),
		ints("owner", "profile", 1, -1, 0).with("instance_dimension", "station").with("missing_value", -1),
		ints("size", "profile", 2, 1, 1).with("sample_dimension", "obs"), floats("hour", "profile", 7, 8, 9),
		floats("v", "obs", 1, 2, 3, 4, 5),
	).open(t, "a")
	s.gives("SELECT station, lat, hour, v FROM s", "1 | 60 | 7 | 1", "1 | 60 | 7 | 2", "NULL | NULL | 8 | 3", "0 | 50 | 9 | 4", "NULL | NULL | NULL | 5")
	s.gives("SELECT lat, avg(v) AS v FROM s WHERE lat > 55 GROUP BY lat", "60 | 1.5")
	s.gives("SELECT lat, hour FROM s", "60 | 7", "NULL | 8", "50 | 9")
	s.gives("SELECT lat FROM s", "50", "60")
	s.gives("SELECT count(lat) FROM s.obs CROSS JOIN s.station", "10")

	bad := folder{}.add("a", floats("lat", "station", 50), ints("size", "station", 3).with("sample_dimension", "obs"), floats("v", "obs", 1, 2))
	bad.open(t, "a").fails("SELECT lat, v FROM s", "counts in size")
}

func TestGatheredPoints(t *testing.T) {
	s := folder{}.add("a",
		axis("lat", 10, 20), axis("lon", 1, 2, 3), floats("area", "lat lon", 0, 1, 2, 3, 4, 5).shaped(2, 3),
		ints("point", "point", 5, 1).with("compress", "lat lon"), floats("v", "depth point", 6, 7, 8, 9).shaped(2, 2),
	).open(t, "a")
	s.gives("SELECT lat, lon, area, v FROM s", "20 | 3 | 5 | 6", "10 | 2 | 1 | 7", "20 | 3 | 5 | 8", "10 | 2 | 1 | 9")
}

func TestHintForStaggeredGridsIsRight(t *testing.T) {
	s := folder{}.add("a",
		floats("U", "t y x_stag", 1, 2).shaped(1, 1, 2), floats("V", "t y_stag x", 3, 4).shaped(1, 2, 1), floats("soil", "t layer", 5).shaped(1, 1),
	).open(t, "a")
	const join = "FROM s.t_y_x_stag JOIN s.t_y_stag_x USING (t) WHERE y = y_stag AND x_stag = x"
	s.fails("SELECT U, V FROM s", join+",")
	s.gives("SELECT U, V "+join, "1 | 3")
	s.fails("SELECT U, soil FROM s", "pairs every (y, x_stag) with every (layer)")
}
