version: "2"
linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, errorlint, gocognit, misspell, nolintlint, revive, unconvert, wastedassign]
  settings:
    errcheck:
      # Closing what was only read loses nothing; writers check their Close by hand.
      exclude-functions:
        - (*os.File).Close
        - (io.Closer).Close
        - (io.ReadCloser).Close
        - (io/fs.File).Close
        - (*archive/zip.ReadCloser).Close
        - os.Remove
        - os.RemoveAll
        - fmt.Fprint
        - fmt.Fprintf
        - fmt.Fprintln
    gocognit:
      min-complexity: 35
    revive:
      rules:
        - name: exported
          arguments: [disableStutteringCheck]
        - name: package-comments
        - name: unused-parameter
        - name: var-naming
        - name: error-strings
        - name: receiver-naming
    depguard:
      rules:
        model:
          files: ["**/model/**", "!$test"]
          deny:
            - {pkg: flamebook/importers, desc: data travels from importers to the model}
            - {pkg: flamebook/ui, desc: the model knows no window}
            - {pkg: flamebook/cmd, desc: the model knows no command line}
        importers:
          files: ["**/importers/**"]
          deny:
            - {pkg: flamebook/ui, desc: importers know no window}
            - {pkg: flamebook/cmd, desc: importers know no command line}
        fyne:
          files: ["$all", "!**/ui/**", "!**/cmd/flamebook/window_desktop.go"]
          deny:
            - {pkg: fyne.io/, desc: only the window uses Fyne}
            - {pkg: github.com/sqweek/dialog, desc: only the window has dialogs}
        formats:
          files: ["**/importers/internal/**", "!$test"]
          list-mode: lax
          deny:
            - {pkg: flamebook/importers/internal/, desc: "one format never imports another; what they share is under shared"}
          allow:
            - flamebook/importers/internal/shared/
  exclusions:
    rules:
      - {path: _test\.go, linters: [gocognit]}
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
