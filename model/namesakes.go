package model

import "strings"

// namesakes keeps a function one across members. An importer qualifies a name by as much of its
// file's path as tells it from the others in that member, so the qualifier can differ from run to run.
type namesakes map[nameInFile]FunctionID

type nameInFile struct {
	name      TextID
	qualifier string
}

// function finds or adds the function of a new frame.
func (t *tables) function(frame FrameID, symbol Symbol) FunctionID {
	file, qualifier := t.pathEnd(symbol)
	if known := t.sameInFile(symbol.Name, file, qualifier); known != 0 {
		return known
	}
	id, isNew := t.functions.Add(pair(symbol.Name, symbol.Qualifier))
	if isNew {
		t.firstFrame = append(t.firstFrame, frame)
	}
	if isNew && qualifier != "" {
		t.namesakes[nameInFile{symbol.Name, qualifier}] = FunctionID(id)
	}
	return FunctionID(id)
}

// sameInFile returns the known function whose file agrees with this one for the length of both
// qualifiers, or 0. Of several, it takes the one with the longest.
func (t *tables) sameInFile(name TextID, file, qualifier string) FunctionID {
	agrees := func(known FunctionID) bool {
		first := t.frames.Values()[t.firstFrame[known]]
		knownFile, _ := t.pathEnd(t.symbols.Values()[first.symbol()].symbol())
		return endsIn(knownFile, qualifier)
	}
	for end := file; end != "" && len(t.namesakes) > 0; _, end, _ = strings.Cut(end, "/") {
		if known := t.namesakes[nameInFile{name, end}]; known != 0 && agrees(known) {
			return known
		}
	}
	if qualifier == "" {
		return 0
	}
	if unqualified := FunctionID(t.functions.Find(pair(name, 0))); unqualified != 0 && agrees(unqualified) {
		return unqualified
	}
	return 0
}

// pathEnd returns a symbol's file and qualifier, or nothing if the qualifier is of another sort than the end of that path.
func (t *tables) pathEnd(symbol Symbol) (file, qualifier string) {
	texts := t.texts.List()
	file, qualifier = strings.ReplaceAll(texts.At(uint32(symbol.File)), `\`, "/"), texts.At(uint32(symbol.Qualifier))
	if !endsIn(file, qualifier) {
		return "", ""
	}
	return file, qualifier
}

func endsIn(path, end string) bool {
	folders, found := strings.CutSuffix(path, end)
	return found && (end == "" || folders == "" || strings.HasSuffix(folders, "/"))
}
