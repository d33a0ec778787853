package names

import (
	"fmt"
	"slices"
)

// NoSurface is the second surface of a level that is no layer.
const NoSurface = 255

// LevelType is a kind of level or layer.
type LevelType struct {
	Name string
	// Units are "" if there is only one such level, as of the surface.
	Units string
}

// Level2 names the surfaces of code table 4.5.
func Level2(centre, first, second int) LevelType {
	own, known := surface2(centre, first)
	switch {
	case second == NoSurface || known && first >= 192 && own.Units == "":
		return own
	case second == first && first == 100:
		return LevelType{"isobaricLayer", "hPa"}
	case second == first:
		return LevelType{own.Name + "Layer", own.Units}
	}
	whole := map[[2]int]string{
		{1, 7}: "troposphere", {1, 8}: "entireAtmosphere", {1, 9}: "entireOcean", {1, 151}: "totalSoilLayer", {1, 162}: "entireLake",
		{1, 167}: "rootZone", {7, 36}: "stratosphere", {160, 9}: "oceanSurfaceToBottom", {174, 176}: "iceLayerOnWater",
	}[[2]int{first, second}]
	if whole != "" {
		return LevelType{Name: whole}
	}
	other, _ := surface2(centre, second)
	return LevelType{own.Name + "_to_" + other.Name, own.Units}
}

func surface2(centre, code int) (_ LevelType, known bool) {
	type row struct {
		code        int
		name, units string
	}
	rows := [...]row{
		{1, "surface", ""}, {2, "cloudBase", ""}, {3, "cloudTop", ""}, {4, "isothermZero", ""}, {5, "adiabaticCondensation", ""},
		{6, "maxWind", ""}, {7, "tropopause", ""}, {8, "nominalTop", ""}, {9, "seaBottom", ""}, {10, "atmosphere", ""},
		{11, "cumulonimbusBase", ""}, {12, "cumulonimbusTop", ""}, {14, "freeConvection", ""}, {15, "convectiveCondensation", ""},
		{16, "neutralBuoyancy", ""}, {17, "mostUnstableParcel", ""}, {18, "mixedLayerParcel", "Pa"}, {20, "isothermal", "K"},
		{100, "isobaricInhPa", "hPa"}, {101, "meanSea", ""}, {102, "heightAboveSea", "m"}, {103, "heightAboveGround", "m"},
		{104, "sigma", "1"}, {105, "hybrid", "1"}, {106, "depthBelowLand", "m"}, {107, "theta", "K"}, {108, "pressureFromGround", "Pa"},
		{109, "potentialVorticity", "1e-9 K m2 kg-1 s-1"}, {111, "eta", "1"}, {114, "snow", "1"}, {117, "mixedLayerDepthGeneric", "m"},
		{118, "hybridHeight", "1"}, {119, "hybridPressure", "1"}, {150, "generalVertical", "1"}, {151, "soil", "1"}, {152, "seaIce", "1"},
		{160, "depthBelowSea", "m"}, {162, "lakeBottom", ""}, {166, "mixingLayer", ""}, {168, "oceanModel", "1"},
		{174, "iceTopOnWater", ""}, {176, "iceBottomOnWater", ""}, {NoSurface, "noLevel", ""},
		// NCEP's own, which the other centres of the United States share.
		{200, "atmosphereSingleLayer", ""}, {201, "oceanSingleLayer", ""}, {204, "highestTroposphericFreezing", ""},
		{206, "gridScaleCloudBottom", ""}, {207, "gridScaleCloudTop", ""}, {209, "boundaryLayerCloudBottom", ""},
		{210, "boundaryLayerCloudTop", ""}, {211, "boundaryLayerCloudLayer", ""}, {212, "lowCloudBottom", ""}, {213, "lowCloudTop", ""},
		{214, "lowCloudLayer", ""}, {215, "cloudCeiling", ""}, {220, "planetaryBoundaryLayer", ""}, {222, "middleCloudBottom", ""},
		{223, "middleCloudTop", ""}, {224, "middleCloudLayer", ""}, {232, "highCloudBottom", ""}, {233, "highCloudTop", ""},
		{234, "highCloudLayer", ""}, {241, "orderedSequenceData", "1"}, {242, "convectiveCloudBottom", ""}, {243, "convectiveCloudTop", ""},
		{244, "convectiveCloudLayer", ""}, {245, "lowestLevelWetBulb0", ""}, {247, "equilibrium", ""},
		{248, "shallowConvectiveCloudBottom", ""}, {249, "shallowConvectiveCloudTop", ""},
		{251, "deepConvectiveCloudBottom", ""}, {252, "deepConvectiveCloudTop", ""},
	}
	i := slices.IndexFunc(rows[:], func(r row) bool { return r.code == code })
	if i < 0 || code >= 192 && code != NoSurface && (centre < NCEP || centre > 9) {
		return LevelType{fmt.Sprint("level", code), "1"}, false
	}
	return LevelType{rows[i].name, rows[i].units}, true
}

// Level1 names the levels of edition 1's code table 3. A layer's two octets are its top and its bottom.
func Level1(centre, code int) (_ LevelType, layer bool) {
	if code == 210 && centre == ECMWF {
		return LevelType{"isobaricInPa", "Pa"}, false
	}
	if code < 10 || code > 201 {
		own, _ := surface2(centre, code)
		return own, false
	}
	own, known := map[int]LevelType{
		100: {"isobaricInhPa", "hPa"}, 101: {"isobaricLayer", "kPa"}, 102: {"meanSea", ""}, 103: {"heightAboveSea", "m"},
		104: {"heightAboveSeaLayer", "hm"}, 105: {"heightAboveGround", "m"}, 106: {"heightAboveGroundLayer", "hm"},
		107: {"sigma", "1e-4"}, 108: {"sigmaLayer", "1e-2"}, 109: {"hybrid", "1"}, 110: {"hybridLayer", "1"},
		111: {"depthBelowLand", "cm"}, 112: {"depthBelowLandLayer", "cm"}, 113: {"theta", "K"}, 114: {"thetaLayer", "1"},
		115: {"pressureFromGround", "hPa"}, 116: {"pressureFromGroundLayer", "hPa"}, 117: {"potentialVorticity", "1e-9 K m2 kg-1 s-1"},
		125: {"heightAboveGroundHighPrecision", "cm"}, 160: {"depthBelowSea", "m"}, 200: {"entireAtmosphere", ""}, 201: {"entireOcean", ""},
	}[code]
	if !known {
		own = LevelType{fmt.Sprint("level", code), "1"}
	}
	return own, slices.Contains([]int{101, 104, 106, 108, 110, 112, 114, 116, 120, 121, 128, 141}, code)
}

// Statistic names a process of code table 4.10.
func Statistic(code int) string {
	if known := [...]string{"avg", "accum", "max", "min", "diff", "rms", "sd", "cov", "rdiff", "ratio", "stdanom", "sum"}; code < len(known) {
		return known[code]
	}
	return fmt.Sprint("stat", code)
}
