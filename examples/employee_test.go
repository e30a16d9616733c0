package examples

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"wo/golden/batch"
	"wo/golden/batch/batchtest"
)

func TestEmployee(t *testing.T) {
	const (
		usage       = "usage: employee seed | report | staff DEPT | raise DEPT PERCENT | drop DEPT\n"
		engineering = "DEPT Engineering headcount=3 avg=8200000 min=7300000 max=9200000\n"
		sales       = "DEPT Sales headcount=1 avg=8800000 min=8800000 max=8800000\n"
	)
	steps := []struct {
		command, stdout, stderr string
		status                  int
	}{
		{command: "report", stdout: "PAYROLL 0\n"},
		{command: "seed", stdout: "SEEDED 3 departments, 6 employees\n"},
		{command: "seed", stdout: "SEED-DUP departments already seeded (unique violation caught)\n", status: 3},
		{command: "report", stdout: engineering +
			"DEPT Operations headcount=2 avg=6150000 min=5900000 max=6400000\n" + sales + "PAYROLL 45700000\n"},
		{command: "staff Engineering", stdout: "STAFF Asha 9200000 (Engineering)\n" +
			"STAFF Bram 8100000 (Engineering)\nSTAFF Chidi 7300000 (Engineering)\n"},
		{command: "raise Operations 5", stdout: "RAISE Operations 5% applied to 2 employees\n"},
		{command: "raise Legal 5", stdout: "RAISE Legal: no such department (0 rows)\n"},
		{command: "raise Sales lots", stderr: "the percentage must be a whole number, not lots\n", status: 2},
		{command: "raise Sales 2.5", stderr: "the percentage must be a whole number, not 2.5\n", status: 2},
		{command: "drop Engineering", stdout: "DROP Engineering: restricted (staff still reference it)\n", status: 4},
		{command: "drop Legal", stderr: "no such department: Legal\n", status: 1},
		{command: "staff Legal", stderr: "no such department: Legal\n", status: 1},
		{command: "", stderr: usage, status: 1},
		{command: "staff", stderr: usage, status: 1},
		{command: "report", stdout: engineering +
			"DEPT Operations headcount=2 avg=6457500 min=6195000 max=6720000\n" + sales + "PAYROLL 46315000\n"},
	}
	suite.OnBoth(t, "employee", func(t *testing.T, employee batchtest.Program) {
		data := t.TempDir()
		for _, step := range steps {
			want := batch.Outcome{Stdout: step.stdout, Stderr: step.stderr, Status: step.status}
			require.Equal(t, want, employee.Run(t, data, strings.Fields(step.command)...), step.command)
		}
	})
}

func TestDepartmentWithoutStaff(t *testing.T) {
	suite.OnBoth(t, "employee", func(t *testing.T, employee batchtest.Program) {
		data := t.TempDir()
		require.Zero(t, suite.Program("open-department", batch.VM).Run(t, data))
		require.Equal(t, "DEPT Legal headcount=0 avg=nil min=nil max=nil\nPAYROLL 0\n", employee.Run(t, data, "report").Stdout)
		require.Equal(t, batch.Outcome{Stdout: "DROP Legal: deleted\n"}, employee.Run(t, data, "drop", "Legal"))
		require.Equal(t, "PAYROLL 0\n", employee.Run(t, data, "report").Stdout)
	})
}
