package conversions

import (
	"context"

	"github.com/google/uuid"

	"waypost/internal/core/fault"
	"waypost/internal/platform/store"
)

// saleOf returns the ID of the sale that a refund names, and that sale if it has come. A tenant's own server may name
// a provider's sale, as for a dispute.
func saleOf(ctx context.Context, tx *store.Tx, tenant uuid.UUID, r Report) (uuid.UUID, *Conversion, error) {
	candidates := []uuid.UUID{eventKey(tenant, r.Source, r.SaleEventID)}
	if r.Source == FromAPI {
		for _, provider := range []Source{FromStripe, FromPaystack, FromShopify} {
			candidates = append(candidates, eventKey(tenant, provider, r.SaleEventID))
		}
	}
	found, err := findConversions(ctx, tx, `id = ANY($1) ORDER BY array_position($1, id)`, candidates)
	if len(found) == 0 {
		return candidates[0], nil, err
	}
	return found[0].ID, &found[0], err
}

// checkRefund catches a slip that could not be taken back.
func checkRefund(ctx context.Context, tx *store.Tx, r Report, sale *Conversion) error {
	var refunded int64
	err := tx.QueryRow(ctx, `SELECT coalesce(sum(amount), 0) FROM conversions WHERE sale_id = $1 AND currency = $2`,
		sale.ID, sale.Currency).Scan(&refunded)
	switch left := max(sale.Amount-refunded, 0); {
	case err != nil:
		return err
	case sale.Kind != Sale:
		return fault.At("saleEventId", fault.InvalidInput, "That event is a %s, and not a sale.", sale.Kind)
	case r.Currency != string(sale.Currency):
		return fault.At("currency", fault.InvalidInput, "That sale was in %s.", sale.Currency)
	case *r.Amount > left:
		return fault.At("amount", fault.InvalidInput, "At most %d of that sale is left to refund.", left)
	}
	return nil
}
