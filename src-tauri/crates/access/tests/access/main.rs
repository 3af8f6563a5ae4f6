use keelyard_access as _;
