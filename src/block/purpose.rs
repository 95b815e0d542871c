//! What a call may be made for.

/// In rising order of caution: a command of several steps has the purpose of its most cautious one.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Purpose {
    /// Prints a few words, as `pwd` or an `echo` of a heading does.
    Brief,
    /// Prints the names of files.
    Listing,
    /// Draws a tree of files or packages.
    Tree,
    /// Prints one padded table, as `docker ps` does.
    Columns,
    /// Asks version control about anything but a file's text.
    Status,
    /// Runs a program. Only a filter may know which.
    Program,
    /// Starts programs that the command does not name, as `make test` does.
    Runner,
    /// Prints a service's log.
    Log,
    /// Passes a program's output through `grep`, so that the lines are the answer.
    Picked,
    Help,
    /// Asks a database.
    Query,
    /// Calls an API, or asks a program for JSON.
    Api,
    /// Fetches a page, or asks a server on this machine.
    Fetch,
    /// Prints what another machine serves, which may be a file.
    Download,
    /// Prints a whole log file.
    LogFile,
    /// Prints a whole data or lock file.
    DataFile,
    Patch,
    /// Calls a tool that is neither a shell nor a file reader.
    Service,
    /// May print anything.
    #[default]
    Unknown,
    /// There is no call to go by.
    NoCall,
    Search,
    /// Prints a file or a part of one.
    Read,
    Verbatim,
}

impl Purpose {
    pub fn prints_a_file(self) -> bool {
        matches!(self, Self::LogFile | Self::DataFile | Self::Read)
    }
}
