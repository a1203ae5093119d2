package csrc

import "slices"

// A node is an expression or a statement. Its kind says what its parts are.
type node struct {
	kind       kind
	text       string // a name or an operator
	parts      []*node
	number     int64
	shape      *Shape
	local      bool // of a declaration: the variable is in local memory
	start, end int  // of a loop: the part of the body that it repeats, as positions among the tokens
}

type kind uint8

const (
	unknownNode kind = iota // a literal that is no integer
	numberNode
	nameNode
	callNode    // text(parts...)
	indexNode   // parts[0][parts[1]], and also *p and p->member, whose index is 0
	memberNode  // parts[0].member
	castNode    // (shape) parts[0]
	sizeofNode  // sizeof(shape)
	listNode    // {parts...}, or (parts...)
	unaryNode   // text parts[0]
	binaryNode  // parts[0] text parts[1]
	assignNode  // parts[0] = parts[1], or with the operator text before the =; also ++ and --
	postfixNode // parts[0]++ or parts[0]--, which is the assignment in parts[1]
	choiceNode  // parts[0] ? parts[1] : parts[2], and also an if statement

	blockNode       // {parts...}
	declarationNode // shape text = parts[0]
	loopNode        // for (; parts[0]; parts[2]) parts[1]
	switchNode      // switch (parts[0]) parts[1]
	labelNode       // text is "case" for the labels of a switch
	jumpNode        // text is return, break, continue or goto; parts[0] is what is returned
)

// A body is the parsed body of a function.
type body struct {
	root     *node
	size     int // in tokens
	scope    *scope
	calls    []*node
	jumps    []int            // the positions of return, break, continue and goto
	assigned map[string][]int // for each name, the positions at which it is assigned or its address is taken, in order
}

// holds counts how many of some positions, which are in order, lie within a loop.
func (n *node) holds(positions []int) int {
	first, _ := slices.BinarySearch(positions, n.start)
	last, _ := slices.BinarySearch(positions, n.end+1)
	return last - first
}
