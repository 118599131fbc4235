# internal/sourcetest has the rules that no linter knows.
version: "2"
linters:
  enable:
    - copyloopvar
    - errorlint
    - gocritic
    - misspell
    - nestif
    - revive
    - unconvert
    - unparam
  settings:
    errorlint:
      comparison: false # a reader's io.EOF is compared as it is, for each record
    gocritic:
      disable-all: true
      enabled-checks:
        - dupBranchBody
        - dupSubExpr
        - elseif
        - initClause
        - nestingReduce
        - singleCaseSwitch
        - unlambda
    misspell:
      ignore-rules:
        - committs
    nestif:
      min-complexity: 6
    revive:
      rules:
        - name: early-return
          arguments: [preserveScope]
        - name: error-return
        - name: exported
        - name: indent-error-flow
          arguments: [preserveScope]
        - name: package-comments
        - name: receiver-naming
        - name: superfluous-else
          arguments: [preserveScope]
        - name: unreachable-code
        - name: var-naming
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
