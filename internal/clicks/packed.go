package clicks

import (
	"bytes"
	"encoding/binary"
	"errors"
	"time"

	"github.com/google/uuid"

	"waypost/internal/edge/agents"
)

// This file is the form of clicks in the event log, which docs/formats.md describes.

const packedBytes = 16 + 8 + 4 + 3

func (r *Row) texts() [10]*string {
	return [...]*string{
		&r.UserAgent, &r.Device, &r.Browser, &r.OS, &r.Language, &r.Country, &r.Region, &r.City, &r.Referrer, &r.UTM,
	}
}

// pack writes each distinct text once, and after that its number.
func pack(to []byte, rows []*Row) []byte {
	numbers := map[string]uint64{}
	for _, r := range rows {
		to = binary.BigEndian.AppendUint64(append(to, r.Link[:]...), uint64(r.At.UnixMicro()))
		to = append(binary.BigEndian.AppendUint32(to, r.Tiebreak), byte(r.Class), r.Variant, 0)
		if r.Scanned {
			to[len(to)-1] = 1
		}
		for _, text := range r.texts() {
			if *text == "" {
				to = append(to, 0)
			} else if number, known := numbers[*text]; known {
				to = binary.AppendUvarint(to, number)
			} else {
				numbers[*text] = uint64(len(numbers) + 1)
				to = append(binary.AppendUvarint(binary.AppendUvarint(to, numbers[*text]), uint64(len(*text))),
					*text...)
			}
		}
	}
	return to
}

// Unpack reads a batch of the event log.
func Unpack(data []byte) (rows []Row, err error) {
	in, known := bytes.NewBuffer(data), []string{""}
	for in.Len() >= packedBytes {
		head := in.Next(packedBytes)
		r := Row{
			Link: uuid.UUID(head[:16]), At: time.UnixMicro(int64(binary.BigEndian.Uint64(head[16:]))),
			Tiebreak: binary.BigEndian.Uint32(head[24:]), Variant: head[29], Scanned: head[30] == 1,
		}
		r.Class = agents.Class(head[28])
		for _, text := range r.texts() {
			number, err := binary.ReadUvarint(in)
			if err == nil && number == uint64(len(known)) {
				var size uint64
				size, err = binary.ReadUvarint(in)
				known = append(known, string(in.Next(int(min(size, uint64(in.Len()))))))
			}
			if err != nil || number >= uint64(len(known)) {
				return nil, errors.New("logged clicks are damaged")
			}
			*text = known[number]
		}
		rows = append(rows, r)
	}
	return rows, nil
}
