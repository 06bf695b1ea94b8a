package pickle

import (
	"fmt"
	"io"
	"slices"

	"github.com/opcc/opcc/status"
)

// The limits on a pickle. The machine does not recurse, so nesting is for those who walk the result to limit.
const (
	maxOpcodes = 1 << 24
	maxMemo    = 1 << 22
)

// opcodeBytes is about the most memory that an opcode takes, besides its text.
const opcodeBytes = 80

// Loader reads pickles that follow each other in a file.
type Loader struct {
	File     *io.SectionReader
	Offset   int64 // where the next pickle starts
	MaxBytes int64 // the most memory that the values of all of them may take
	// Persistent gives the value of a persistent id. Without it, the id stands for itself.
	Persistent func(id any) (any, error)
	// Built, if it is set, sees each object that has been given its state. It may read data that was put into the pickle
	// there, as joblib does: the pickle goes on at the Offset where it leaves rest.
	Built func(o *Object, rest *Loader) error

	spent int64
}

// Load reads the next pickle.
func (l *Loader) Load() (any, error) {
	m := machine{scanner: l.newScanner(), memo: map[int64]any{}, persistent: l.Persistent, built: l.Built}
	for count := 0; !m.stopped(); count++ {
		arg := m.next()
		if count == maxOpcodes {
			m.fail(status.OutOfMemory, fmt.Sprint("it has more opcodes than the limit of ", maxOpcodes))
		}
		if m.spend(opcodeBytes) {
			m.op.run(&m, arg)
		}
	}
	result := m.pop()
	if m.err != nil {
		return nil, m.err
	}
	l.Offset, l.spent = m.offset, m.spent
	return result, nil
}

type machine struct {
	scanner
	stack      []any
	marks      []int // heights of the stack
	memo       map[int64]any
	persistent func(id any) (any, error)
	built      func(*Object, *Loader) error
}

func (m *machine) push(v any) { m.stack = append(m.stack, v) }

// floor is the height of the stack at the last mark, below which no opcode may reach.
func (m *machine) floor() int {
	if len(m.marks) == 0 {
		return 0
	}
	return m.marks[len(m.marks)-1]
}

// take removes the top n values. They are valid until the next push.
func (m *machine) take(n int) []any {
	rest := len(m.stack) - n
	if !m.require(rest >= m.floor(), "the stack is empty") {
		return make([]any, n)
	}
	taken := m.stack[rest:]
	m.stack = m.stack[:rest]
	return taken
}

// takeMarked removes the last mark and the values above it.
func (m *machine) takeMarked() []any {
	if !m.require(len(m.marks) > 0, "there is no MARK before it") {
		return nil
	}
	taken := m.take(len(m.stack) - m.floor())
	m.marks = m.marks[:len(m.marks)-1]
	return taken
}

func (m *machine) pop() any { return m.take(1)[0] }

func (m *machine) top() any {
	if !m.require(len(m.stack) > m.floor(), "the stack is empty") {
		return nil
	}
	return m.stack[len(m.stack)-1]
}

func (m *machine) extend(items []any) {
	switch target := m.top().(type) {
	case *List:
		target.Items = append(target.Items, items...)
	case *Object:
		target.Items = append(target.Items, items...)
	default:
		m.require(false, "the target is not a list or a set")
	}
}

func (m *machine) update(items []any) {
	switch target := m.top().(type) {
	case *Dict:
		m.addPairs(target, items)
	case *Object:
		m.addPairs(&target.Dict, items)
	default:
		m.require(false, "the target is not a dict")
	}
}

func (m *machine) addPairs(d *Dict, items []any) *Dict {
	if m.require(len(items)%2 == 0, "a key has no value") {
		for pair := range slices.Chunk(items, 2) {
			d.Pairs = append(d.Pairs, Pair{pair[0], pair[1]})
		}
	}
	return d
}

// call returns the value that stands for class(args...).
func (m *machine) call(class any, args Tuple) any {
	g, _ := class.(Global)
	list, onList := args.At(0).(*List)
	builtin := g.Module == "builtins" || g.Module == "__builtin__"
	switch isOrderedDict := g == (Global{"collections", "OrderedDict"}); {
	case isOrderedDict && len(args) == 0:
		return &Dict{}
	case isOrderedDict && onList: // as Python 2 pickles it
		return m.dictOf(list.Items)
	case onList && builtin && (g.Name == "set" || g.Name == "frozenset"):
		list.Set = true // the list was made for this call alone
		return list
	}
	return &Object{Class: class, Args: args}
}

// dictOf makes a dict of pairs, each a list or a tuple.
func (m *machine) dictOf(pairs []any) *Dict {
	d := &Dict{}
	for _, item := range pairs {
		pair, _ := item.(Tuple)
		if list, ok := item.(*List); ok {
			pair = list.Items
		}
		if !m.require(len(pair) == 2, "an item of a dict is not a pair") || !m.spend(opcodeBytes) {
			break
		}
		m.addPairs(d, pair)
	}
	return d
}

// action is what an opcode does, given its argument.
type action func(m *machine, arg any)

func ignore(*machine, any)            {}
func pushArg(m *machine, arg any)     { m.push(arg) }
func pushTrue(m *machine, _ any)      { m.push(true) }
func pushFalse(m *machine, _ any)     { m.push(false) }
func pushMark(m *machine, _ any)      { m.marks = append(m.marks, len(m.stack)) }
func duplicate(m *machine, _ any)     { m.push(m.top()) }
func discardMarked(m *machine, _ any) { m.takeMarked() }
func emptyList(m *machine, _ any)     { m.push(&List{}) }
func emptySet(m *machine, _ any)      { m.push(&List{Set: true}) }
func emptyDict(m *machine, _ any)     { m.push(&Dict{}) }
func tuple0(m *machine, _ any)        { m.push(Tuple{}) }
func tuple1(m *machine, _ any)        { m.push(Tuple(slices.Clone(m.take(1)))) }
func tuple2(m *machine, _ any)        { m.push(Tuple(slices.Clone(m.take(2)))) }
func tuple3(m *machine, _ any)        { m.push(Tuple(slices.Clone(m.take(3)))) }
func markedTuple(m *machine, _ any)   { m.push(Tuple(slices.Clone(m.takeMarked()))) }
func markedList(m *machine, _ any)    { m.push(&List{Items: slices.Clone(m.takeMarked())}) }
func markedSet(m *machine, _ any)     { m.push(&List{Items: slices.Clone(m.takeMarked()), Set: true}) }
func markedDict(m *machine, _ any)    { m.push(m.addPairs(&Dict{}, m.takeMarked())) }
func appendOne(m *machine, _ any)     { m.extend(m.take(1)) }
func appendMarked(m *machine, _ any)  { m.extend(m.takeMarked()) }
func setOne(m *machine, _ any)        { m.update(m.take(2)) }
func setMarked(m *machine, _ any)     { m.update(m.takeMarked()) }
func memoize(m *machine, _ any)       { memoPut(m, int64(len(m.memo))) }
func instance(m *machine, class any)  { m.push(m.call(class, slices.Clone(m.takeMarked()))) }
func extension(m *machine, code any)  { m.push(Global{"<extension>", fmt.Sprint(code)}) }
func persistentTop(m *machine, _ any) { persistentArg(m, m.pop()) }

// discard removes the top of the stack, which may be a mark.
func discard(m *machine, _ any) {
	if len(m.stack) > m.floor() {
		m.pop()
	} else {
		m.takeMarked()
	}
}

func memoGet(m *machine, arg any) {
	index, isIndex := arg.(int64)
	v, ok := m.memo[index]
	m.require(isIndex && ok, "the memo has no such entry")
	m.push(v)
}

func memoPut(m *machine, arg any) {
	index, ok := arg.(int64)
	m.require(ok && index >= 0, "the argument is not an index")
	if m.memo[index] = m.top(); len(m.memo) > maxMemo {
		m.fail(status.OutOfMemory, fmt.Sprint("the memo has more entries than the limit of ", maxMemo))
	}
}

func stackGlobal(m *machine, _ any) {
	name, hasName := m.pop().(string)
	module, hasModule := m.pop().(string)
	m.require(hasName && hasModule, "the name of a class is not a string")
	m.push(Global{module, name})
}

func reduce(m *machine, _ any) {
	args, ok := m.pop().(Tuple)
	m.require(ok, "the arguments are not a tuple")
	m.push(m.call(m.pop(), args))
}

// reduceWithKeywords keeps the keyword arguments as the object's state, unless BUILD gives it another.
func reduceWithKeywords(m *machine, _ any) {
	keywords, hasKeywords := m.pop().(*Dict)
	args, hasArgs := m.pop().(Tuple)
	if m.require(hasKeywords && hasArgs, "the arguments are not a tuple and a dict") {
		m.push(&Object{Class: m.pop(), Args: args, State: keywords})
	}
}

func markedObject(m *machine, _ any) {
	if items := m.takeMarked(); m.require(len(items) > 0, "the class is missing") {
		m.push(m.call(items[0], slices.Clone(items[1:])))
	}
}

// build sets an object's state. The attributes of a container, such as a state dict's _metadata, are dropped.
func build(m *machine, _ any) {
	state := m.pop()
	o, ok := m.top().(*Object)
	if !ok {
		return
	}
	if o.State = state; m.built != nil && m.err == nil {
		rest := Loader{File: m.file, Offset: m.offset, MaxBytes: m.maxBytes, spent: m.spent}
		m.err = m.built(o, &rest)
		m.spent = rest.spent
		m.skip(rest.Offset - m.offset)
	}
}

func persistentArg(m *machine, id any) {
	if m.persistent != nil && m.err == nil {
		id, m.err = m.persistent(id)
	}
	m.push(id)
}

func checkProtocol(m *machine, protocol any) {
	if protocol.(int64) > 5 {
		m.fail(status.Unimplemented, fmt.Sprintf("protocol %d is unknown; the last is 5", protocol))
	}
}

func outOfBand(m *machine, _ any) {
	m.fail(status.Unimplemented, "its buffers were saved out of band, so they are not in this file; pickle it without buffer_callback")
}
