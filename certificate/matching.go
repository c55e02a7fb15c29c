package certificate

// matching gives rows columns of their own, by augmenting paths.
type matching struct {
	column, row []int // of each row and of each column, or none
	tried       []bool
}

const none = -1

func (m *matching) reset(rows, columns int) {
	m.column, m.row, m.tried = m.column[:0], m.row[:0], m.tried[:0]
	for range rows {
		m.column = append(m.column, none)
	}
	for range columns {
		m.row, m.tried = append(m.row, none), append(m.tried, false)
	}
}

// complete finds a column that fits for each row that has none, and reports whether it could.
func (m *matching) complete(fits func(row, column int) bool) bool {
	for row := range m.column {
		if m.column[row] == none && !m.place(row, fits) {
			return false
		}
	}
	return true
}

// place finds a column for a row that has none. Other rows may have to move.
func (m *matching) place(row int, fits func(row, column int) bool) bool {
	clear(m.tried)
	return m.augment(row, fits)
}

func (m *matching) augment(row int, fits func(row, column int) bool) bool {
	for column := range m.row {
		if m.tried[column] || !fits(row, column) {
			continue
		}
		if m.tried[column] = true; m.row[column] == none || m.augment(m.row[column], fits) {
			m.row[column], m.column[row] = row, column
			return true
		}
	}
	return false
}
