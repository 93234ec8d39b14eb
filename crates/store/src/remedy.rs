//! The ways out of the store's errors that each caller offers in its own words.

#[derive(Clone, Copy, Debug)]
pub enum Remedy {
    /// Remove an entry although it is pinned or referred to.
    Force,
    /// Verify the store, which is damaged somewhere.
    Verify,
    /// Verify the store, to learn which other entries are damaged.
    ListDamage,
    /// Say where the store is.
    NameStore,
    /// Say where the server is to listen.
    NameSocket,
    /// Start a server on the socket.
    StartServer,
    /// Serve a file or a store in memory, and not another server.
    ServeFileOrMemory,
}
