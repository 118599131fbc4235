package sourcetest

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"slices"
	"testing"
)

// The habits that make a line hard to read.
const (
	hiddenStatement  = "a statement hides in an if or a switch; give it a line of its own"
	packedAssignment = "three or more assignments share a line"
	longCondition    = "a condition has four terms or more; name its parts"
	eagerErrors      = "cmp.Or makes every call, even after a failure; return at the first error"
)

func TestCodeIsPlain(t *testing.T) {
	eachFile(t, func(_ string, positions *token.FileSet, file *ast.File) {
		findHabits(file, func(at ast.Node, habit string) { t.Errorf("%s: %s", positions.Position(at.Pos()), habit) })
	})
}

func TestHabitsAreFound(t *testing.T) {
	for code, want := range map[string]string{
		"if v, ok := m[k]; ok {}":                   "",
		"if err = f(); err != nil {}":               "",
		"switch n := len(s); { case n > 0: }":       "",
		"if f(); ok {}":                             hiddenStatement,
		"if b = f(b); ok {}":                        hiddenStatement,
		"if n += 2; n > 3 {}":                       hiddenStatement,
		"if a, b = f(), g(); a {}":                  hiddenStatement,
		"switch b := f(); { case ok: g(b) }":        hiddenStatement,
		"a, b, c := f()":                            "",
		"a, b, c = 1, 2, 3":                         packedAssignment,
		"x = a && (b || c)":                         "",
		"x = a && (b || !(c && d)) && e":            longCondition,
		"x = cmp.Or(cmp.Compare(a, b), f())":        "",
		"return cmp.Or(f(), out.Err(), err)":        "",
		"return cmp.Or(err, ctx.Err(), f(x))":       eagerErrors,
		"if err := cmp.Or(f(), g()); err != nil {}": eagerErrors,
	} {
		file, err := parser.ParseFile(token.NewFileSet(), "", "package p; func _() {"+code+"}", 0)
		if err != nil {
			t.Fatal(err)
		}
		got := ""
		findHabits(file, func(_ ast.Node, habit string) { got += habit })
		if got != want {
			t.Errorf("%s: got %q, want %q", code, got, want)
		}
	}
}

func findHabits(file *ast.File, report func(at ast.Node, habit string)) {
	conditionEnd := token.NoPos // of the last that was reported, whose parts need no word
	ast.Inspect(file, func(node ast.Node) bool {
		switch n := node.(type) {
		case *ast.IfStmt:
			if hides(n.Init, n.Cond) {
				report(n, hiddenStatement)
			}
		case *ast.SwitchStmt:
			if hides(n.Init, testsOf(n)...) {
				report(n, hiddenStatement)
			}
		case *ast.AssignStmt:
			if len(n.Rhs) >= 3 {
				report(n, packedAssignment)
			}
			if isError(n.Lhs[0]) && isEagerOr(n.Rhs[0]) {
				report(n, eagerErrors)
			}
		case *ast.ReturnStmt:
			for _, result := range n.Results {
				if isEagerOr(result) && slices.ContainsFunc(result.(*ast.CallExpr).Args, isError) {
					report(n, eagerErrors)
				}
			}
		case *ast.BinaryExpr:
			if n.Pos() >= conditionEnd && terms(n) >= 4 {
				report(n, longCondition)
				conditionEnd = n.End()
			}
		}
		return true
	})
}

func testsOf(s *ast.SwitchStmt) (tests []ast.Expr) {
	if s.Tag != nil {
		tests = append(tests, s.Tag)
	}
	for _, clause := range s.Body.List {
		tests = append(tests, clause.(*ast.CaseClause).List...)
	}
	return tests
}

// hides reports whether the statement before a test does anything but work out what is tested.
func hides(init ast.Stmt, tests ...ast.Expr) bool {
	assignment, ok := init.(*ast.AssignStmt)
	if !ok {
		return init != nil
	}
	tested := 0
	for _, target := range assignment.Lhs {
		if slices.ContainsFunc(tests, func(test ast.Expr) bool { return mentions(test, target) }) {
			tested++
		}
	}
	switch assignment.Tok {
	case token.DEFINE:
		return tested == 0
	case token.ASSIGN:
		return tested < len(assignment.Rhs)
	}
	return true
}

func mentions(whole, part ast.Expr) bool {
	for node := range ast.Preorder(whole) {
		if e, ok := node.(ast.Expr); ok && types.ExprString(e) == types.ExprString(part) {
			return true
		}
	}
	return false
}

func terms(e ast.Expr) int {
	switch e := ast.Unparen(e).(type) {
	case *ast.UnaryExpr:
		return terms(e.X)
	case *ast.BinaryExpr:
		if e.Op == token.LAND || e.Op == token.LOR {
			return terms(e.X) + terms(e.Y)
		}
	}
	return 1
}

// isError knows an error by its name: err, or a call of Err.
func isError(e ast.Expr) bool {
	if call, ok := e.(*ast.CallExpr); ok {
		method, ok := call.Fun.(*ast.SelectorExpr)
		return ok && method.Sel.Name == "Err"
	}
	return types.ExprString(e) == "err"
}

// isEagerOr reports a cmp.Or that makes a call for any choice but its first, other than to fetch an error.
func isEagerOr(e ast.Expr) bool {
	or, ok := e.(*ast.CallExpr)
	if !ok || types.ExprString(or.Fun) != "cmp.Or" {
		return false
	}
	return slices.ContainsFunc(or.Args[1:], func(choice ast.Expr) bool {
		_, isCall := choice.(*ast.CallExpr)
		return isCall && !isError(choice)
	})
}
