package main

import (
	"strings"
	"testing"

	"github.com/oclrun/oclrun/cmd/oclrun/internal/doctor"
	"github.com/oclrun/oclrun/internal/cl"
	"github.com/oclrun/oclrun/internal/ocltest"
)

func TestDoctorPassesTheDevice(t *testing.T) {
	if ocltest.Simulated() {
		t.Skip("the checks are too large for a simulator")
	}
	out := succeed(t, "doctor")
	wantPhrases(t, out, "oclrun ", ocltest.Default(t).Device().String(), "\nfills               ok\n", "\nNo check has failed.\n")
	for _, check := range doctor.Checks {
		wantPhrases(t, out, "\n"+check.Name+" ")
	}
}

func TestDoctorReportsEveryFailure(t *testing.T) {
	defer ocltest.Faults.FailCalls(func(call string) cl.Status {
		if call == "clCreateProgramWithSource" || strings.HasPrefix(call, "clEnqueue") {
			return cl.InvalidOperation
		}
		return cl.Success
	})()
	o := invoke(t, "doctor")
	wantPhrases(t, o.stdout, "small slices        FAILED: whole slices: ", "CL_INVALID_OPERATION", "num: random         FAILED")
	wantPhrases(t, o.stderr, "checks have failed (small slices, ", "bug report")
	if o.status != 1 {
		t.Errorf("the status is %d", o.status)
	}
	report := decode[doctorJSON](t, invoke(t, "doctor --json").stdout)
	if len(report.Checks) != len(doctor.Checks) || report.Device.ID != ocltest.Default(t).Device().ID {
		t.Fatalf("got %+v", report)
	}
	for _, check := range report.Checks {
		if check.Status != doctor.Failed && check.Status != doctor.Skipped {
			t.Errorf("with no command working: %+v", check)
		}
	}
	wantFailure(t, "doctor --device abacus", "no OpenCL device matches")
}
