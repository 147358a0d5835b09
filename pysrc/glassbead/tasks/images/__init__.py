"""Images: embeds each image once, and trains a linear classifier on the embeddings."""
