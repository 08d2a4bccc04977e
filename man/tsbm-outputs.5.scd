tsbm-outputs(5)

# NAME

tsbm-outputs - what the commands replace and remove, and the ledger that tells them

# DESCRIPTION

*tsbm*(1) and *mipfield*(1) keep a small text file, _.tsbm-outputs_, in each folder that
they write to. This ledger lists the files that they wrote there, with a hash of each.
It lets a later run tell its own files from yours.

If you keep outputs in version control, keep the ledger with them. Deleting it is safe:
the next run may then need *--force*, and does not remove stale files.

# WHAT IS REPLACED

A file that already holds the new bytes is left untouched. Otherwise, without *--force*,
a file is replaced only in these cases:

- The ledger lists it as the same kind of output, and it has not changed since.
- It is empty.
- The ledger does not list it, but it shows where it came from. It is a mask, for
  *encode*; a pack, for *pack*; a PNG with the command's text chunk, and either the pixels
  as the command compresses them or, from *sculpt*, a _tsBM_ chunk that holds the sum of
  the CRCs of all its _IDAT_ chunks but the last; or an unchanged file with the extended attribute _user.tsbm_,
  which release 1.1 set.

An input of the run is never replaced without *--force*, and a read-only file is never
replaced at all. A new file takes the mode of the one that it replaces, and its owner and
group as far as the user may give them. A symbolic link is written through, even if
nothing is there yet.

Two outputs that are one file are refused. So is a name whose extension belongs to
another format, such as a mask called _x.png_.

Standard output, devices and pipes are written in place, and are in no ledger.

# WHAT IS REMOVED

*tsbm sculpt* removes the files that an earlier run wrote under the same output name and
this run no longer makes: tiles of another grid, and the files of layers that have gone.

*tsbm encode* of a folder or a set removes the masks that it made earlier of pictures or
tips that have gone from there. It removes none if any input fails.

A file that has changed since it was written, or is read-only, stays, and a note names it.

# ALL OR NOTHING

A run makes all its outputs before it changes any. It then locks their folders, writes
the files into a hidden folder _.tsbm-swap_ in each, waits for the disk, and renames them
into place. The disk needs room for the old files and the new at once.

- An error, such as a full disk, leaves the old files.
- Ctrl-C and other requests to stop leave the old files, or if the renaming has begun,
  wait for it to end.
- Runs that write to one folder take turns, by *flock*(2) on the folder itself.
  On a network disk that has no locks for
  folders, they do not, so start one at a time there.
- *kill -9* or a power cut during the renaming can leave some old files and some new
  ones, each of them whole. The folder _.tsbm-swap_ is then left behind. Run the command
  again: it needs no *--force*, and clears up.

An input that *encode* cannot read fails alone: the other masks are written together.

# ON WINDOWS

The same rules hold, with these differences.

- Names that differ only in letter case are one file.
- A new file takes the access rights of the one that it replaces. The ledger has the
  hidden attribute.
- If another program has an output open and lets nobody rename it, the run fails and leaves
  the old files.
- Runs on one machine take turns. Runs on different machines do not, so start one at a time
  on a network disk.
- Each old file is moved aside before the new one takes its name. So a run that is killed can
  also leave one file missing, until the command is run again.
- A link that leads to nothing is replaced, not written through.

# FORMAT

The first line is *tsbm outputs 1*, where 1 is the version. A ledger with any other first
line counts as empty. Each later line describes a file, in order of name, with these
fields between tabs. Empty fields at the end may be left out.

*hash*
	XXH3-64 of the file with seed 0, in 16 hex digits, as *xxhsum -H3* gives it.

*name*
	The file's name in this folder. It has no slash, and is not *.* or *..*. On Windows
	it has no backslash or colon either.

*maker*
	The kind of output, such as *encode*, *show* or *sculpt --preview*.

*origin*
	A path from this folder. For *sculpt* it is the output name on the command line, and
	for *encode* the picture or set. A file with no origin is never removed.

*grid*
	For a tile, words that say how the world was cut. The first is *whole*, or the
	*--region*. Tiles belong to one grid if all the words are equal.

In a field, *%* and each byte below 32 are written as *%* and two hex digits. Lines end
in LF or CR LF. A reader skips a line that breaks these rules, and ignores further fields.

# SEE ALSO

*tsbm*(1), *tsbm-sculpt*(1), *mipfield*(1)
