tsbm-world(5)

# NAME

tsbm-world - saved worlds, and the messages between a host and its guests

# DESCRIPTION

Both are made of the records of *tsbm-edits*(5), whose words for numbers, signeds and texts
are used here. A _blob_ is a length as a number, and then that many bytes. A _spec_ is a blob
that holds a log with no edits. A _hash_ is 8 bytes: the world's exact hash.

# SAVED WORLDS

A saved world is the bytes 0x89, W, L and D; the version, 1, as a byte; a header record; a
record for each tile that has changed; and a record for each edit in the history. It ends
there. One that is cut, damaged or longer is refused.

The header has the tag 21:

```
spec
hash
number    1 if the world had a load_tile, or else 0
number    the id that the next edit will get
number    how many tiles follow
number    how many edits follow that can be redone
number    how many other edits follow
8 bytes   the hash of each mask that those edits use, to the end
```

Each tile is a saved tile. A tile that is not there is as the world started. Once all are in
place, the world must have the header's hash.

The edits that can be redone come first, starting with the next. Then come the others, from
the newest to the oldest. So each half leads away from the present, and a reader with less
room for history keeps the nearer part. An edit has the tag 22:

```
number    its id
number    1 if it is in force, or 0 if it has been taken back
blob      its record
          to the end, for each tile that it changed, in rising order:
text      the layer
signed    x, and then y
packed    the posts on the far side of the edit, less those on the near side
```

The subtraction is modulo 2^32. The near side is the tile as the last edit to name it in this
half left it, or else as it is now.

# MESSAGES

Each direction of a connection is a stream of records, of up to 16 MiB each. A record that
is damaged, unknown or out of turn ends the connection. This is version 1.

A guest starts with *hello*, and the host answers with *welcome*. The guest may then send
requests. Meanwhile the host catches it up, if need be after an *ask*, and from then on
sends it every change.

## From a guest

32 *hello*
	The version, as a number; its session, in 8 bytes, or zeros; the number of its last
	request that was answered; and its standing.

33 *request*
	A number, and a blob of up to 256 KiB with the record of an edit, an undo or a redo.
	Requests count from 1 in each session, and at most 64 are left unanswered. The host
	ignores one whose number it has had.

34 *resync*
	Its standing, and a blob with its inventory. A guest sends this when it is asked, when
	it cannot follow a change, and when its hash is not the host's. It then ignores
	changes until a *catch-up*. So a world with more than about 800,000 changed tiles, which
	is 13 GB, cannot be resynced.

A _standing_ is a number, which is how many of the host's changes the guest has; its hash;
and three numbers that are 0 or 1. They say whether it can go on from where it is by edits,
whether it can replay all the edits on a flat world, and whether it can make its world flat.

## From the host

48 *welcome*
	The version; the session, in 8 bytes; the number of the last request that the host
	has had; and the spec. If the session is the guest's own, the answers that it missed
	follow. If it is a new one, the guest drops the requests that it had sent.

49 *answer*
	A request's number. If the request was refused, an error follows: its code as a
	signed, which is the C interface's status less 1, and its message as a text. If not,
	the answer comes before the change that it caused.

50 *ask*
	Nothing more. The host needs the guest's inventory, to see if tiles would be smaller
	than edits.

51 *catch-up*
	A number, which has the guest keep its history (0), drop it (1), or drop it and make
	its world flat (2); how many changes the guest will then have; and the spec. Either
	tiles or changes follow, and then *in-step*.

52 *in-step*
	The hash.

53 *change*
	A number for its kind; an edit's id; the hash after it; and a blob. The kinds are a
	new edit (0), whose record is the blob; taking that edit back (1); putting it back
	(2); and a change that the host cannot describe (3).

54 *farewell*
	An error, as in an answer. The host reads no more from this connection.

55 *tile*
	A blob with a saved tile.

# SEE ALSO

*tsbm-edits*(5), *tsbm-strokes*(5)
