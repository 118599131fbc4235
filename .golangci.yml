version: "2"
linters:
  enable:
    - copyloopvar
    - misspell
    - revive
    - unconvert
    - unparam
  settings:
    misspell:
      ignore-rules:
        - committs
    revive:
      rules:
        - name: exported
        - name: package-comments
        - name: error-return
        - name: receiver-naming
        - name: var-naming
        - name: unreachable-code
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
