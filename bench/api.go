package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"time"
)

var httpClient = &http.Client{Timeout: 30 * time.Second, Transport: &http.Transport{MaxIdleConnsPerHost: connections}}

type (
	tenant struct{ id, key string }
	link   struct{ ID, Code, ShortURL string }
	fields = map[string]any
)

// payload has the fields that the scenarios ask any mutation for.
type payload struct {
	TenantID, APIKey string
	Link             link
	UserErrors       []struct{ Message string }
}

// mutate sends one mutation. The call names the variables as $id and $input, whose types are in signature.
func (in *installation) mutate(
	ctx context.Context, key, signature, call, selection string, variables fields,
) (payload, error) {
	query := fmt.Sprintf("mutation(%s) { result: %s { %s userErrors { message } } }", signature, call, selection)
	body, err := json.Marshal(fields{"query": query, "variables": variables})
	if err != nil {
		return payload{}, err
	}
	if body, err = in.post(ctx, key, body); err != nil {
		return payload{}, err
	}
	var reply struct{ Data struct{ Result *payload } }
	if err := json.Unmarshal(body, &reply); err != nil || reply.Data.Result == nil ||
		len(reply.Data.Result.UserErrors) > 0 {
		return payload{}, fmt.Errorf("%s answered %s", call, body)
	}
	return *reply.Data.Result, nil
}

func (in *installation) post(ctx context.Context, key string, body []byte) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, in.local.APIURL+"/graphql", bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+key)
	request.Header.Set("Content-Type", "application/json")
	return fetch(request)
}

func fetch(request *http.Request) ([]byte, error) {
	response, err := httpClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s answered %s: %s", request.URL.Path, response.Status, body)
	}
	return body, err
}

// operate sends an operator's mutation that takes one input.
func (in *installation) operate(
	ctx context.Context, mutation, inputType, selection string, input fields,
) (payload, error) {
	return in.mutate(ctx, in.local.OperatorKey, "$input: "+inputType+"!", mutation+"(input: $input)", selection,
		fields{"input": input})
}

// provision returns a new tenant with plenty of credit.
func (in *installation) provision(ctx context.Context, name string) (tenant, error) {
	made, err := in.operate(ctx, "tenantProvision", "TenantProvisionInput", "tenantId apiKey", fields{"name": name})
	if err != nil {
		return tenant{}, err
	}
	_, err = in.operate(ctx, "walletCredit", "WalletCreditInput", "",
		fields{"tenantId": made.TenantID, "amount": 100_000_000, "note": "Benchmark", "idempotencyKey": "benchmark"})
	return tenant{made.TenantID, made.APIKey}, err
}

func (in *installation) createLink(ctx context.Context, owner tenant, input fields) (link, error) {
	made, err := in.mutate(ctx, owner.key, "$input: LinkCreateInput!", "linkCreate(input: $input)",
		"link { id code shortUrl }", fields{"input": input})
	return made.Link, err
}
