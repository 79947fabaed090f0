package rest

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"waypost/internal/core/ids"
	"waypost/internal/links/folders"
)

// Folder holds links.
type Folder struct {
	ID      string `json:"id" doc:"A link's folderId."`
	Name    string `json:"name" doc:"What it is called."`
	Limited bool   `json:"limited" doc:"Whether only some people and keys see it."`
	Links   int    `json:"links" doc:"How many it holds."`
}

func (a api) folderOperations() {
	register(a, huma.Operation{
		OperationID: "listFolders", Method: http.MethodGet, Path: "/folders", Tags: linksTag, Summary: "List folders",
		Description: "Those that the key can see, by name. Needs `LINKS_READ`.",
	}, func(ctx context.Context, _ *struct{}) (*reply[List[Folder]], error) {
		found, err := a.Folders.List(ctx)
		return &reply[List[Folder]]{List[Folder]{Items: each(found, func(f folders.Folder) Folder {
			return Folder{ids.Folder.Format(f.ID), f.Name, f.Limited, f.Links}
		})}}, err
	})
}
