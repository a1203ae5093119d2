module github.com/oclrun/oclrun

go 1.25.9

require (
	github.com/ebitengine/purego v0.11.3
	github.com/hashicorp/golang-lru/v2 v2.0.7
	github.com/x448/float16 v0.8.4
	golang.org/x/text v0.41.0
	gonum.org/v1/gonum v0.18.0
)
