package imports

// An account is read once into a file of rows, so that its token need not be kept for a second preview.

import (
	"bufio"
	"context"
	"encoding/json"
	"io"

	"waypost/internal/core/fault"
	"waypost/internal/links/linkfile"
	"waypost/internal/links/linksource"
	"waypost/internal/platform/store"
)

// keepAccount stores the links before it spends a call on any total, so that neither a quota nor a crash costs them.
func (w *work) keepAccount(ctx context.Context) error {
	var sealed []byte
	var linksAreKept bool
	err := w.Store.QueryRow(ctx, `
		SELECT account, EXISTS (SELECT FROM import_files WHERE import_id = $1) FROM imports WHERE id = $1`, w.ID).
		Scan(&sealed, &linksAreKept)
	if err != nil || sealed == nil {
		return err
	}
	var account linksource.Account
	opened, _, err := w.Keys.Open(accountPurpose, sealed)
	if err != nil || json.Unmarshal(opened, &account) != nil {
		return fault.New(fault.InvalidInput, "The token can no longer be read. Start the import again.")
	}
	if !linksAreKept {
		err = w.keepRows(ctx, sealed, func(each func(linkfile.Row) error) error {
			return linksource.Read(ctx, w.Outbound, account, each)
		})
	}
	if err != nil {
		return err
	}
	kept, err := w.fetchFile(ctx, w.ID)
	if err != nil {
		return err
	}
	defer func() { _ = kept.Close() }()
	addTotal := linksource.Totals(w.Outbound, account)
	return w.keepRows(ctx, nil, func(each func(linkfile.Row) error) error {
		return eachKept(kept, func(row linkfile.Row) error { return each(addTotal(ctx, row)) })
	})
}

// keepRows replaces the import's file, and its account.
func (w *work) keepRows(ctx context.Context, account []byte, read func(each func(linkfile.Row) error) error) error {
	file, err := scratchFile()
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	buffered := bufio.NewWriter(file)
	encoder := json.NewEncoder(buffered)
	w.read.Store(0)
	err = read(func(row linkfile.Row) error {
		if written, _ := file.Seek(0, io.SeekCurrent); written > w.mostBytes || w.read.Add(1) > w.mostRows {
			return w.errTooMany()
		}
		return encoder.Encode(row)
	})
	if err == nil {
		err = buffered.Flush()
	}
	if err != nil {
		return err
	}
	return w.Store.InTx(ctx, func(tx *store.Tx) error {
		w.set(ctx, tx, `account = $3`, account)
		tx.Queue(ctx, `DELETE FROM import_files WHERE import_id = $1`, w.ID)
		return keepFile(ctx, tx, w.ID, file)
	})
}

// eachKept reads what keepRows wrote.
func eachKept(file io.Reader, each func(linkfile.Row) error) error {
	for decoder := json.NewDecoder(bufio.NewReader(file)); decoder.More(); {
		var row linkfile.Row
		if err := decoder.Decode(&row); err != nil {
			return err
		}
		if err := each(row); err != nil {
			return err
		}
	}
	return nil
}
