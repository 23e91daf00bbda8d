package model

import "strings"

// namesakes keeps a function one across members. An importer qualifies a name by as much of its
// file's path as tells it from the others in that member, so the qualifier can differ from run to run.
type namesakes map[nameInFile][]FunctionID

type nameInFile struct {
	name TextID
	file string // without its folders
}

// function finds or adds the function of a new frame.
func (t *tables) function(frame FrameID, symbol Symbol) FunctionID {
	file, qualifier := t.pathEnd(symbol)
	key := nameInFile{symbol.Name, BaseName(file)}
	if file != "" {
		if known := t.sameInFile(key, file, qualifier); known != 0 {
			return known
		}
	}
	id, isNew := t.functions.Add(pair(symbol.Name, symbol.Qualifier))
	if isNew {
		t.firstFrame = append(t.firstFrame, frame)
	}
	if isNew && file != "" && qualifier != "" {
		t.namesakes[key] = append(t.namesakes[key], FunctionID(id))
	}
	return FunctionID(id)
}

// sameInFile returns the known function whose file agrees with this one for the length of both
// qualifiers, or 0. Of several, it takes the one with the longest.
func (t *tables) sameInFile(key nameInFile, file, qualifier string) (same FunctionID) {
	longest := -1
	consider := func(known FunctionID) {
		first := t.frames.Values()[t.firstFrame[known]]
		knownFile, knownQualifier := t.pathEnd(t.symbols.Values()[first.symbol()].symbol())
		if endsIn(file, knownQualifier) && endsIn(knownFile, qualifier) && len(knownQualifier) > longest {
			same, longest = known, len(knownQualifier)
		}
	}
	for _, known := range t.namesakes[key] {
		consider(known)
	}
	if same == 0 && qualifier != "" {
		if unqualified := t.functions.Find(pair(key.name, 0)); unqualified != 0 {
			consider(FunctionID(unqualified))
		}
	}
	return same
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
