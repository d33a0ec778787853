package calendar

// The arithmetic here counts years from March, which puts the leap day last,
// and numbers them as astronomers do, with a year 0.

const (
	// The days from March 1 of year 0 to 1970-01-01, in each kind of year.
	gregorianEpoch = 1969*365 + 1969/4 - 1969/100 + 1969/400 + januaryFirst
	julianEpoch    = 1969*365 + 1969/4 + januaryFirst
	januaryFirst   = 306 // as a day of a year that starts in March

	julianLag  = 13      // days by which the Julian 1970-01-01 follows the Gregorian one
	reformDay  = -141427 // 1582-10-15, the first Gregorian day of the Standard calendar
	reformYear = 1582

	daysIn4Years   = 4*365 + 1
	daysIn400Years = 400*365 + 97
)

func floorDiv(a, b int64) int64 {
	if a%b < 0 {
		return a/b - 1
	}
	return a / b
}

// evenMonth is the length of every month in the two calendars whose months are all alike.
func (c Calendar) evenMonth() int64 { return 30 + int64(c-Day360) }

func (c Calendar) lacksYearZero() bool { return c == Standard || c == Julian }

func (c Calendar) astronomical(year int) int64 {
	if year < 0 && c.lacksYearZero() {
		year++
	}
	return int64(year)
}

func (c Calendar) labelled(year int64) int {
	if year <= 0 && c.lacksYearZero() {
		year--
	}
	return int(year)
}

// skips reports whether a label is one of the ten days that the Gregorian reform dropped.
func (c Calendar) skips(f Fields) bool {
	return c == Standard && f.Year == reformYear && f.Month == 10 && 4 < f.Day && f.Day < 15
}

func (c Calendar) isLeap(year int64) bool {
	switch {
	case c == NoLeap || c == AllLeap:
		return c == AllLeap
	case c == Julian || c == Standard && year <= reformYear:
		return year%4 == 0
	default:
		return year%4 == 0 && (year%100 != 0 || year%400 == 0)
	}
}

// dayNumber counts the days from 1970-01-01 to a date.
func (c Calendar) dayNumber(year int64, month, day int) int64 {
	if c >= Day360 {
		return ((year-1970)*12+int64(month-1))*c.evenMonth() + int64(day-1)
	}
	if month <= 2 {
		year, month = year-1, month+12
	}
	days := year*365 + int64((153*(month-3)+2)/5+day-1)
	switch c {
	case NoLeap:
		return days - (1969*365 + januaryFirst)
	case AllLeap:
		return days + year - (1969*366 + januaryFirst)
	}
	julian := days + floorDiv(year, 4)
	gregorian := julian - floorDiv(year, 100) + floorDiv(year, 400) - gregorianEpoch
	switch {
	case c == Julian:
		return julian - julianEpoch
	case c == Standard && gregorian < reformDay:
		return julian - julianEpoch + julianLag
	default:
		return gregorian
	}
}

// date is the inverse of dayNumber.
func (c Calendar) date(days int64) (year int64, month, day int) {
	switch {
	case c >= Day360:
		months := floorDiv(days, c.evenMonth())
		year = floorDiv(months, 12)
		return year + 1970, int(months-year*12) + 1, int(days-months*c.evenMonth()) + 1
	case c == NoLeap:
		return equalYears(days, 365)
	case c == AllLeap:
		return equalYears(days, 366)
	case c == Julian:
		return julianYears(0, days+julianEpoch)
	case c == Standard && days < reformDay:
		return julianYears(0, days+julianEpoch-julianLag)
	default:
		days += gregorianEpoch
		century := floorDiv(4*days+3, daysIn400Years)
		return julianYears(century*100, days-floorDiv(century*daysIn400Years, 4))
	}
}

func equalYears(days, length int64) (year int64, month, day int) {
	days += januaryFirst
	years := floorDiv(days, length)
	return fromMarch(1969+years, days-years*length)
}

// julianYears returns the date some days after March 1 of a year that is a multiple of 4.
func julianYears(start, days int64) (year int64, month, day int) {
	years := floorDiv(4*days+3, daysIn4Years)
	return fromMarch(start+years, days-floorDiv(years*daysIn4Years, 4))
}

func fromMarch(marchYear, days int64) (year int64, month, day int) {
	months := (5*int(days) + 2) / 153
	day = int(days) - (153*months+2)/5 + 1
	if months >= 10 {
		return marchYear + 1, months - 9, day
	}
	return marchYear, months + 3, day
}
