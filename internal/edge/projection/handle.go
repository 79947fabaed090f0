package projection

import "github.com/redis/go-redis/v9"

// Handle is how a service keeps a Redis client. It hides the client's type, since each package that can reach
// that type through a field or a method takes seconds longer to compile.
type Handle struct{ client any }

// HandleOf wraps a client.
func HandleOf(client redis.UniversalClient) Handle { return Handle{client} }

// Redis returns a handle's client, or nil if it has none.
func Redis(h Handle) redis.UniversalClient {
	client, _ := h.client.(redis.UniversalClient)
	return client
}
