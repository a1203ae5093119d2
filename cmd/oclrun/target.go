package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/oclrun/oclrun"
)

// A target is the flags that choose a runtime. Only bench takes several of each.
type target struct{ devices, precisions []string }

func (t *target) addDeviceFlag(c *cobra.Command) {
	c.Flags().StringArrayVar(&t.devices, "device", nil, "the `DEVICE`: gpu, cpu, an ID or part of a name (default $OCLRUN_DEVICE, or the best)")
	complete(c, "device", completeDevices)
}

func (t *target) addPrecisionFlag(c *cobra.Command, of string) {
	c.Flags().StringSliceVar(&t.precisions, "precision", nil,
		"the `PRECISION` of "+of+": single, double or best (default $OCLRUN_PRECISION, or best)")
	complete(c, "precision", oneOf("single", "double", "best"))
}

func (t *target) parsePrecisions() ([]oclrun.Precision, error) {
	precisions := make([]oclrun.Precision, len(t.precisions))
	for i, word := range t.precisions {
		if err := precisions[i].UnmarshalText([]byte(word)); err != nil {
			return nil, fmt.Errorf("--precision: %w", err)
		}
	}
	return precisions, nil
}

func (t *target) open(guard bool) (*oclrun.Runtime, error) {
	precisions, err := t.parsePrecisions()
	if err != nil {
		return nil, err
	}
	if len(t.devices) > 1 || len(precisions) > 1 {
		return nil, errors.New("give one --device and one --precision; only bench compares several")
	}
	return oclrun.Open(oclrun.Config{Device: first(t.devices), Precision: first(precisions), Guard: guard})
}
